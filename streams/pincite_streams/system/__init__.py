"""What a process needs from its machine: children, ports, signals and a log."""
