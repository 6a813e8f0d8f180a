"""Homework without accounts: an assignment, each student's numbers, hand-ins and their marks."""
