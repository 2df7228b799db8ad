from citedesk.settings.group import SettingsGroup


class DeskSettings(SettingsGroup):
    """People, limits and health"""
