streamhub_module(engine PUBLIC streamhub::common)
