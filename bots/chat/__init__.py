"""What the Slack and Discord adapters share."""
