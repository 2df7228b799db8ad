from tests.standins.discord.server import DiscordStandIn

__all__ = ["DiscordStandIn"]
