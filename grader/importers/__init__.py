"""Importers write an assignment's course files from the tests and solutions that an author has."""
