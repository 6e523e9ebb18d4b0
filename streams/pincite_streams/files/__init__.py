"""Reads answer events from users' files, in constant memory."""

from pincite_streams.files.answers import Answer, AnswerFile, Problem, read_answer, read_answers
from pincite_streams.files.splitting import RawRecord

__all__ = ["Answer", "AnswerFile", "Problem", "RawRecord", "read_answer", "read_answers"]
