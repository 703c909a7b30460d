"""What processes queue for: resources, stores and containers, each with its statistics."""
