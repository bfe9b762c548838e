streamhub_module(manager PUBLIC streamhub::engine PRIVATE ZooKeeper::ZooKeeper)
