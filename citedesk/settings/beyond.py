from citedesk.settings.group import SettingsGroup


class BeyondSettings(SettingsGroup):
    """Tools, outside answers and quizzes"""
