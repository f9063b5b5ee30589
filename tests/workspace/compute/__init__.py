"""Warehouses and the life of a statement."""
