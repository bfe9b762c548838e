streamhub_module(libcluster PUBLIC streamhub::libfilter)
