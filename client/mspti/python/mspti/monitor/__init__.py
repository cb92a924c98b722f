"""A monitor for each kind of record."""
