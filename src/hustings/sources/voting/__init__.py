"""Votes, questionnaire answers, members and their scores."""
