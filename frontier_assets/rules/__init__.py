"""Pure decisions. No I/O and no clock: the time is an argument."""
