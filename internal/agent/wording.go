package agent

import (
	"regexp"
	"strings"
	"sync"
)

// anyOf compiles alternatives on first use, so that commands that run no agent do not pay for it.
func anyOf(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:` + strings.Join(alternatives, `)|(?:`) + `)`)
	})
}

// httpStatus matches one of codes where it is given as a status, and not as a line number or a count.
func httpStatus(codes string) string {
	return `^\W*(?:` + codes + `)\s*(?:$|[:{\]])|` +
		`\b(?:http(?:/[\d.]+)?|status|status_?code|code|error|returned|responded with|response|rejected)\W{1,4}` +
		`(?:` + codes + `)(?:$|[\s:;,)\]}"']|\.(?:$|\s))`
}

const (
	allowance = `(?:quota|credits?|allowance|balance|funds)`
	usedUp    = `(?:exceeded|exhausted|reached|depleted|used up|spent|too low|ran out|run out)`
	limitKind = `(?:usage|session|spend(?:ing)?|hour(?:ly)?|daily|weekly|monthly|plan|billing|requests?|messages?|concurrency)`
	secret    = `(?:api[ _-]?key|(?:access|refresh|auth|oauth|bearer|session|security|api|github)[ _]token|credentials?|oauth session|log-?in)`
)

var rateLimitWording = anyOf(
	httpStatus(`402|429`),
	`\brate[ -]limit(?:ed|ing|s)?(?:$|[^\w/])|rate_?limit(?:ed\b|_?(?:error|exceeded|reached))|^\W*rate_limit\W*$`,
	`too[ _]?many[ _]?(?:\w+ )?requests|\bthrottl(?:ed|ing)|payment required`,
	`\b`+allowance+`[ _]?(?:\w+ ){0,4}`+usedUp,
	`\b`+usedUp+` (?:[\w'-]+ ){0,5}(?:`+allowance+`|capacity|`+limitKind+` (?:limit|cap)s?)\b`,
	`\b(?:out of|no|insufficient|not enough)[ _](?:\w+ ){0,2}(?:`+allowance+`|usage)\b`,
	limitKind+`[ _]?(?:limit|cap)s?[ _]?(?:\w+ ){0,3}(?:`+usedUp+`|hit|error|resets?)`,
	`\b(?:hit|reached|exceeded) your (?:[\w-]+ ){0,4}(?:limit|cap)s?\b|\blimit (?:will )?resets?\b`,
	`resource[ _]?(?:has been )?exhausted|limiting requests`,
)

var overloadWording = anyOf(
	httpStatus(`500|502|503|504|529`),
	`(?:\b|_)overloaded(?:_error|\s*$|\s*[^\w\s]| (?:error|right now|at the moment|with|please))`,
	`\b(?:at|over|no|out of|insufficient) capacity|high demand|heavy load|bad gateway|gateway time-?out`,
	`\b(?:service|server|model|api|engine|provider)s? (?:is |are )?(?:temporarily |currently |too )?(?:unavailable|busy|overloaded)`,
	`internal server error|server had an error|an internal error has occurred`,
)

var authWording = anyOf(
	httpStatus(`401`),
	`\bunauthori[sz]ed\b|\bunauthenticated\b|authentication[ _]?(?:failed|error|required)|(?:failed|unable) to authenticate`,
	`\b(?:invalid|incorrect|missing|expired|revoked|bad|no)[ _](?:[\w-]+[ -]){0,2}`+secret,
	secret+`[ _](?:\w+ ){0,4}(?:invalid|not valid|expired|revoked|missing|not set|not found|required|be refreshed)`,
	`not (?:logged|signed) in|(?:log|sign) ?in again|please (?:run \S*login|(?:log|sign) ?in)|no authentication information`,
	`(?:missing|specify|set) .{0,40}_(?:api_key|token)\b`,
)

var connectionWording = anyOf(
	`\bE(?:CONN(?:REFUSED|RESET|ABORTED)|NOTFOUND|AI_AGAIN|TIMEDOUT|(?:HOST|NET)UNREACH)\b`,
	`\bconnection[ _]?(?:to \S+ (?:\S+ )?)?(?:was |has been )?(?:refused|reset|failed|failure|error|closed|lost|aborted|timed out|timeout|dropped)`,
	`\b(?:cannot|can't|could not|couldn't|unable to|failed to) (?:connect|reach|resolve host|establish a (?:new )?connection)`,
	`network (?:is )?(?:error|unreachable|down)|no route to host|no such host|name or service not known|failure in name resolution`,
	`fetch failed|error sending request|socket hang up|stream disconnected|transport error|waiting for network|actively refused`,
	`error decoding response body|error reading a body from connection`,
	`request timed out|tls handshake|unable to verify .{0,20}certificate|self.signed certificate|api error: terminated|premature close`,
)

// ownFaultWording matches failures that neither waiting nor another provider
// explains, although they speak of limits and quotas.
var ownFaultWording = anyOf(
	`context[ _](?:length|window)|(?:prompt|input) is too long|input token count|disk quota`,
)

// errorReport matches a line that is an error, as opposed to one that talks about an error.
var errorReport = anyOf(
	`^(?:\S+: )?\[?(?:api ?)?(?:\w*error|fatal)(?: \d{3})?[:\]]`,
	`^\{\s*"(?:error"|type":\s*"error")|^curl: \(\d+\)`,
	`^you(?:'ve| have|'re| are) (?:hit|reached|exceeded|exhausted|out of) `,
	`^(?:cannot connect to api|connection refused|econnrefused|rate limit(?:ed| exceeded| reached)|quota exceeded|`+
		`(?:http )?429(?: too many requests)?|(?:claude (?:ai )?)?(?:usage|\d+-hour) limit reached)\s*(?:$|[.:|·∙(])`,
)
