"""Reads answer events from users' files, in constant memory. Private."""

from pincite_streams.files.answers import Answer as Answer
from pincite_streams.files.answers import AnswerFile as AnswerFile
from pincite_streams.files.answers import Problem as Problem
from pincite_streams.files.answers import read_answer as read_answer
from pincite_streams.files.answers import read_answers as read_answers
from pincite_streams.files.records import RawRecord as RawRecord
