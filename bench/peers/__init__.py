"""The same jobs done with other tools. Each module runs as a process of its own."""
