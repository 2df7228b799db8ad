from citedesk.settings.group import SettingsGroup


class CredentialSettings(SettingsGroup):
    """Credentials and limits for sources"""
