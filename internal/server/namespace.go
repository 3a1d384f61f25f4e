package server

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/server/common/persistence"
	"go.temporal.io/server/common/persistence/serialization"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"
)

const (
	retention = 30 * 24 * time.Hour
	// maxKeywords is the number of keyword columns in the visibility schema.
	maxKeywords = 10
)

// ensureNamespace writes the namespace and its search attributes before the
// services start. Through the API, each would wait for their caches to refresh.
func (s *store) ensureNamespace(ctx context.Context, name string, keywords []string) error {
	namespace, err := sqlite.NewNamespaceConfig(clusterName, name, false, nil)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	if err := sqlite.CreateNamespaces(s.config, namespace); err != nil {
		return err
	}
	rows, err := s.tables.SelectFromNamespace(ctx, sqlplugin.NamespaceFilter{Name: &name})
	if err != nil {
		return err
	}
	return s.addKeywords(ctx, &rows[0], keywords)
}

func (s *store) addKeywords(ctx context.Context, row *sqlplugin.NamespaceRow, keywords []string) error {
	serializer := serialization.NewSerializer()
	detail, err := serializer.NamespaceDetailFromBlob(persistence.NewDataBlob(row.Data, row.DataEncoding))
	if err != nil {
		return err
	}
	aliases, err := withKeywords(detail.Config.CustomSearchAttributeAliases, keywords)
	if err != nil || maps.Equal(aliases, detail.Config.CustomSearchAttributeAliases) {
		return err
	}
	detail.Config.CustomSearchAttributeAliases = aliases
	blob, err := serializer.NamespaceDetailToBlob(detail)
	if err != nil {
		return err
	}
	row.Data, row.DataEncoding = blob.Data, blob.EncodingType.String()
	_, err = s.tables.UpdateNamespace(ctx, row)
	return err
}

// withKeywords gives each new keyword a free column. Aliases map columns to
// names, and one that is in use never moves.
func withKeywords(existing map[string]string, keywords []string) (map[string]string, error) {
	aliases := map[string]string{}
	maps.Copy(aliases, existing)
	for _, keyword := range keywords {
		if slices.Contains(slices.Collect(maps.Values(aliases)), keyword) {
			continue
		}
		column, ok := freeColumn(aliases)
		if !ok {
			return nil, fmt.Errorf("no room for search attribute %q: SQLite holds %d keywords", keyword, maxKeywords)
		}
		aliases[column] = keyword
	}
	return aliases, nil
}

func freeColumn(aliases map[string]string) (string, bool) {
	for i := range maxKeywords {
		if column := fmt.Sprintf("Keyword%02d", i+1); aliases[column] == "" {
			return column, true
		}
	}
	return "", false
}
