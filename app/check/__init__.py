"""Homework: worksheets, verdicts, slips and worked solutions."""
