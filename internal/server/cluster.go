package server

import (
	"context"

	"github.com/google/uuid"
	persistencespb "go.temporal.io/server/api/persistence/v1"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence"
	"go.temporal.io/server/common/persistence/serialization"
	temporalsql "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/common/searchattribute/sadefs"
)

const (
	clusterName = "dogged"
	shardCount  = 1
	// Failover versions matter only between clusters, but must be valid.
	failoverVersion   = 1
	failoverIncrement = 10
)

// nominalAddress is stored and compared but never dialled, so nothing on disk
// depends on a port.
func nominalAddress(name string) string { return name + ".invalid:0" }

func (s *store) clusterConfig() *config.Config {
	const storeName = "sqlite"
	return &config.Config{
		Persistence: config.Persistence{
			DefaultStore:     storeName,
			VisibilityStore:  storeName,
			NumHistoryShards: shardCount,
			DataStores:       map[string]config.DataStore{storeName: {SQL: s.config}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: failoverIncrement,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{clusterName: {
				Enabled:                true,
				InitialFailoverVersion: failoverVersion,
				RPCAddress:             nominalAddress(clusterName),
				ShardCount:             shardCount,
			}},
		},
	}
}

// registerCluster writes the records that the services expect in a new
// database: the cluster's, and Temporal's own namespace.
func (s *store) registerCluster(ctx context.Context) error {
	logger, serializer := log.NewNoopLogger(), serialization.NewSerializer()
	factory := temporalsql.NewFactory(*s.config, resolver.NewNoopResolver(), clusterName, logger, metrics.NoopMetricsHandler, serializer)
	defer factory.Close()

	clusters, err := factory.NewClusterMetadataStore()
	if err != nil {
		return err
	}
	_, err = persistence.NewClusterMetadataManagerImpl(clusters, serializer, clusterName, logger).
		SaveClusterMetadata(ctx, &persistence.SaveClusterMetadataRequest{ClusterMetadata: s.clusterRecord()})
	if err != nil {
		return err
	}
	namespaces, err := factory.NewMetadataStore()
	if err != nil {
		return err
	}
	return persistence.NewMetadataManagerImpl(namespaces, serializer, logger, clusterName).
		InitializeSystemNamespaces(ctx, clusterName)
}

func (s *store) clusterRecord() *persistencespb.ClusterMetadata {
	return &persistencespb.ClusterMetadata{
		ClusterName:              clusterName,
		ClusterId:                uuid.NewString(),
		ClusterAddress:           nominalAddress(clusterName),
		HistoryShardCount:        shardCount,
		InitialFailoverVersion:   failoverVersion,
		FailoverVersionIncrement: failoverIncrement,
		IsConnectionEnabled:      true,
		IndexSearchAttributes: map[string]*persistencespb.IndexSearchAttributes{
			s.config.DatabaseName: sadefs.GetDBIndexSearchAttributes(nil),
		},
	}
}
