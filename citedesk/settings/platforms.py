from citedesk.settings.group import SettingsGroup


class PlatformSettings(SettingsGroup):
    """Slack and Discord"""
