// The quotes workload as a user of NATS would run it: a subject per symbol, and the rest of each filter in the client.

package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type quote struct {
	Symbol                              string
	Day, Open, High, Low, Close, Volume float64
}

var numberNames = []string{"day", "open", "high", "low", "close", "volume"}

type numbers [6]float64

func parseQuote(body []byte) (string, *numbers) {
	var q quote
	check(json.Unmarshal(body, &q))
	return q.Symbol, &numbers{q.Day, q.Open, q.High, q.Low, q.Close, q.Volume}
}

// A bound holds when its number lies on one side of the limit (+1 above, -1 below), or perhaps on it.
type bound struct {
	number      int
	limit, side float64
	inclusive   bool
}

type filter []bound

func (f filter) accepts(values *numbers) bool {
	for _, b := range f {
		if margin := (values[b.number] - b.limit) * b.side; margin < 0 || margin == 0 && !b.inclusive {
			return false
		}
	}
	return true
}

// anySymbol is the wildcard of NATS, and stands for the symbol of a filter that names none.
const anySymbol = "*"

func parseFilter(line []byte) (symbol string, bounds filter) {
	var subscription struct{ All [][3]any }
	check(json.Unmarshal(line, &subscription))
	symbol = anySymbol
	for _, predicate := range subscription.All {
		name, relation := predicate[0].(string), predicate[1].(string)
		number, side := slices.Index(numberNames, name), map[byte]float64{'>': 1, '<': -1}[relation[0]]
		switch {
		case name == "symbol" && relation == "=":
			symbol = predicate[2].(string)
		case number >= 0 && side != 0:
			bounds = append(bounds, bound{number, predicate[2].(float64), side, len(relation) == 2})
		default:
			log.Fatalf("not a filter of the quotes workload: %s", line)
		}
	}
	return symbol, bounds
}

// A watchlist holds one connection's filters, by symbol.
type watchlist map[string][]filter

func (w watchlist) count(symbol string, values *numbers) (matches int64) {
	for _, filters := range [][]filter{w[symbol], w[anySymbol]} {
		for _, f := range filters {
			if f.accepts(values) {
				matches++
			}
		}
	}
	return matches
}

func (w watchlist) subscriber() subscriber {
	match := func(body []byte) int64 { return w.count(parseQuote(body)) }
	if w[anySymbol] != nil {
		return subscriber{[]string{subjectOf(anySymbol)}, match}
	}
	var subjects []string
	for symbol := range w {
		subjects = append(subjects, subjectOf(symbol))
	}
	return subscriber{subjects, match}
}

// A point, as in BRK.B, would split the subject.
func subjectOf(symbol string) string {
	return "quotes." + strings.ReplaceAll(symbol, ".", "/")
}

func readLines(folder, name string) [][]byte {
	text, err := os.ReadFile(filepath.Join(folder, name))
	check(err)
	return bytes.Split(bytes.TrimSpace(text), []byte("\n"))
}

func quotesLoad(folder string, connections int) (quotes load) {
	watchlists := make([]watchlist, connections)
	for index := range watchlists {
		watchlists[index] = watchlist{}
	}
	for index, line := range readLines(folder, "subscriptions.jsonl") {
		symbol, bounds := parseFilter(line)
		w := watchlists[index%connections]
		w[symbol] = append(w[symbol], bounds)
	}
	for _, w := range watchlists {
		quotes.subscribers = append(quotes.subscribers, w.subscriber())
	}

	for _, body := range readLines(folder, "publications.jsonl") {
		symbol, values := parseQuote(body)
		var causes tally
		for _, w := range watchlists {
			if w[symbol] != nil || w[anySymbol] != nil {
				causes.notifications++
				causes.matches += w.count(symbol, values)
			}
		}
		quotes.messages = append(quotes.messages, message{subjectOf(symbol), body, causes})
	}
	return quotes
}
