"""What the network connections share: addresses, mailboxes and the MQTT client."""
