# Temporal's dynamic configuration for Dogged. The embedded server has it built
# in, and docker-compose.yml mounts it.

# Each step of a workflow waits for a read of these queues: 50 ms at the stock 20.
history.transferProcessorMaxPollRPS: [{value: 2000}]
history.timerProcessorMaxPollRPS: [{value: 200}]
# No timer fires sooner than this after it is set. The stock value is a second.
history.timerProcessorMaxTimeShift: [{value: 50ms}]
# A workflow task that a killed worker held is handed out again after this long.
history.defaultWorkflowTaskTimeout: [{value: 5s}]
# `dogged retry` may reuse an id the moment that its run has ended.
history.workflowIdReuseMinimalInterval: [{value: 0s}]
# A worker gets its workflow's next activity in the reply, skipping the queue.
system.enableActivityEagerExecution: [{value: true}]

# Priority orders a backlog only within a partition, and only with this matcher.
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
matching.useNewMatcher: [{value: true}]
# While every slot is busy nobody polls. A queue that was unloaded for that
# would come back one priority at a time, in any order.
matching.maxTaskQueueIdleTime: [{value: 24h}]

# Rate limits keep tenants from each other. With one tenant they only add back-off.
frontend.rps: [{value: 100000}]
frontend.namespaceRPS: [{value: 100000}]
frontend.namespaceRPS.visibility: [{value: 1000}]
history.rps: [{value: 100000}]
matching.rps: [{value: 100000}]
admin.matchingNamespaceTaskqueueToPartitionDispatchRate: [{value: 10000}]
# `dogged wait` holds a long poll for each task.
frontend.namespaceCount: [{value: 20000}]

# The stock 128,000 workflows would keep every parked task in memory.
history.hostLevelCacheMaxSize: [{value: 2000}]

# The version check calls out.
frontend.enableServerVersionCheck: [{value: false}]

# The membership ports ask for a certificate, like all others. The embedded server has none of them.
system.enableRingpopTLS: [{value: true}]
