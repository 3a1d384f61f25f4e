package portfolio

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"dogged/internal/policy"
)

func scored(scores ...float64) (p Portfolio) {
	for i, score := range scores {
		c, _ := p.Add(Idea{Title: string(rune('a' + i))}, "test", time.Unix(int64(i), 0))
		c.Rescore(Score{Score: score})
	}
	return p
}

func standing(p Portfolio) (rows []string) {
	for _, c := range p {
		rows = append(rows, c.Title+" "+string(c.Status))
	}
	return rows
}

func TestRankBoundsTheTopAndTheWatchlist(t *testing.T) {
	p := scored(10, 70, 70, 90)
	p.Add(Idea{Title: "e"}, "test", time.Unix(9, 0))
	p.Rank(2, 1)
	assert.Equal(t, []string{"d top", "b top", "e new", "c watchlist", "a rejected"}, standing(p))

	p[4].Pin()
	p.Rank(2, 1)
	assert.Equal(t, []string{"a top", "d top", "e new", "b watchlist", "c rejected"}, standing(p))
}

func TestOnlyAValidatedCandidateIsPilotedAndItsPilotIsCriticised(t *testing.T) {
	p := scored(90, 80)
	p.Rank(2, 1)
	a, b := p[0], p[1]
	assert.Equal(t, policy.Inputs{Unscored: 2, Uncriticised: a.ID}, p.Inputs())

	assert.True(t, a.Criticised(Critique{Hash: a.Hash(), Rejects: true}))
	assert.True(t, b.Criticised(Critique{Hash: b.Hash()}))
	assert.False(t, b.Criticised(Critique{Hash: b.Hash()}), "the same verdict again is no news")
	p.Rank(2, 1)
	assert.Equal(t, policy.Inputs{Unscored: 1, OldestCritique: b.ID, Unpiloted: b.ID}, p.Inputs())

	b.Pilot = &Pilot{TaskID: "pilot"}
	b.Piloted(policy.Complete, "commit", time.Now())
	assert.Equal(t, policy.Inputs{Unscored: 1, Uncriticised: b.ID}, p.Inputs())
	assert.EqualValues(t, 90, b.Score)
}

func TestAPilotThatIsGivenUpDemotesItsCandidate(t *testing.T) {
	p := scored(100, 20)
	p[0].Pilot = &Pilot{TaskID: "pilot"}
	p[0].Piloted(policy.RejectedDiminishing, "commit", time.Now())
	p.Rank(2, 1)
	assert.Equal(t, []string{"b top", "a watchlist"}, standing(p))
}

func TestTitlesInAnyScriptAreToldApart(t *testing.T) {
	var p Portfolio
	for _, title := range []string{"巣箱の秤", "分蜂の警報", "巣箱の秤。", "Hive-Scale", "hive scale"} {
		p.Add(Idea{Title: title}, "test", time.Now())
	}
	assert.Len(t, p, 3)
}
