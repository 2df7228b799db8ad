from citedesk.settings.group import SettingsGroup


class InsightSettings(SettingsGroup):
    """Keeping the docs and answers current"""
