"""What events trigger: messages to receivers, and the user's commands."""
