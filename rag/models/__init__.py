"""Local encoders and the chat model."""
