"""Finds the lines that are at fault, by small edits that are verified, and by known patterns.

It sees public cases and pools of examples, and never a hidden case.
"""
