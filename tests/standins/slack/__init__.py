from tests.standins.slack.workspace import SlackStandIn

__all__ = ["SlackStandIn"]
