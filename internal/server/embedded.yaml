# Dynamic configuration that suits only the embedded server, on top of tuning.yaml.

# There is no system worker service. Schedules run inside the history service,
# and need no workflow to reserve their ids.
history.enableCHASMSchedulerCreation: [{value: true}]
history.chasmSchedulerCreationRolloutPercent: [{value: 100}]
history.enableCHASMSchedulerSentinels: [{value: false}]
# Likewise, history closes a workflow's children itself, however many.
system.enableParentClosePolicyWorker: [{value: false}]
# Likewise, a batch operation would never run, so it is refused.
frontend.enableBatcher: [{value: false}]

# One SQLite connection is its own limit. 0 removes the limiter.
frontend.persistenceMaxQPS: [{value: 0}]
history.persistenceMaxQPS: [{value: 0}]
matching.persistenceMaxQPS: [{value: 0}]

# The stock 512 goroutines a queue would only wait for that connection.
history.transferProcessorSchedulerWorkerCount: [{value: 16}]
history.timerProcessorSchedulerWorkerCount: [{value: 8}]
history.memoryTimerProcessorSchedulerWorkerCount: [{value: 2}]
history.visibilityProcessorSchedulerWorkerCount: [{value: 1}]

# A start repeats the queues' work since their last checkpoint, and starts are frequent.
history.transferProcessorUpdateAckInterval: [{value: 2s}]
history.timerProcessorUpdateAckInterval: [{value: 2s}]
history.visibilityProcessorUpdateAckInterval: [{value: 2s}]

# No other host takes the shard over, so a stop has nothing to hand on.
history.shardFinalizerTimeout: [{value: 0s}]
# Ending old connections spreads clients over frontends. There is only one.
frontend.keepAliveMaxConnectionAge: [{value: 87600h}]

# A backlog's size is a counter in memory, so there is no need to cache it for 5 s.
matching.TaskQueueInfoByBuildIdTTL: [{value: 10ms}]

# Nothing collects metrics.
matching.backlogMetricsEmitInterval: [{value: 0s}]
