from citedesk.settings.group import SettingsGroup


class SearchSettings(SettingsGroup):
    """Search"""
