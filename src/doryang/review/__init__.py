"""Put the right answers in front of people, and use what they say."""
