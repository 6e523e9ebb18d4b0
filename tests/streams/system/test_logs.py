import subprocess
import sys

SCRIPT = """
import logging
from pincite_streams.system.logs import configure_logging
configure_logging("debug")
for number in range(100):
    logging.getLogger("aiokafka.conn").error("no answer")
logging.getLogger("aiokafka.producer").debug("sending %s", "sec" + "ret")
logging.getLogger("pincite_streams").warning("a name: %s", "\\x1b[2J\\nforged")
try:
    {}["sec" + "ret"]
except KeyError:
    logging.getLogger("faust").exception("crashed")
"""


def test_the_log_is_free_of_text_control_characters_and_floods():
    log = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stderr
    assert log.count("no answer") == 1
    assert "a name: \\x1b[2J\\nforged\n" in log
    assert "KeyError" in log
    assert "secret" not in log
