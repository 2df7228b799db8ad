from citedesk.settings.group import SettingsGroup


class ModelSettings(SettingsGroup):
    """The chat model"""
