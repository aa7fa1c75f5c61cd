"""Sequences of messages in one file or socket: varint-delimited, and TFRecord."""
