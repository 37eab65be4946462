"""When an event happens again."""
