"""Which of several rival claims wins, and for how long."""
