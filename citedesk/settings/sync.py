from citedesk.settings.group import SettingsGroup


class SyncSettings(SettingsGroup):
    """Sources and the nightly sync"""
