"""The compiled core: scanning, finding and judging. Private."""
