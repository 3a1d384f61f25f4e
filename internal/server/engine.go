package server

import (
	"sync"

	historyi "go.temporal.io/server/service/history/interfaces"
	"go.temporal.io/server/service/history/shard"
)

// startEnginesLate holds a shard's engine back until the shard is acquired.
// Temporal starts it a moment before, and a queue that reads in that moment
// logs an error and sleeps for 50 ms.
func startEnginesLate(engines shard.EngineFactory) shard.EngineFactory {
	return lateEngineFactory{engines}
}

type lateEngineFactory struct{ shard.EngineFactory }

func (f lateEngineFactory) CreateEngine(owner historyi.ShardContext) historyi.Engine {
	return &lateEngine{Engine: f.EngineFactory.CreateEngine(owner), shard: owner}
}

type lateEngine struct {
	historyi.Engine
	shard historyi.ShardContext
	start sync.Once
}

func (e *lateEngine) Start() {
	go func() {
		if _, err := e.shard.GetEngine(e.shard.GetLifecycleContext()); err == nil {
			e.start.Do(e.Engine.Start)
		}
	}()
}

func (e *lateEngine) Stop() {
	e.start.Do(func() {}) // waits for a start under way, and prevents a later one
	e.Engine.Stop()
}
