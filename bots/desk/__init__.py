"""What the bot does in a chat, whatever the platform."""
