package main

import (
	"encoding/binary"
	"time"
)

type tally struct{ notifications, matches int64 }

// A message knows what it must cause, over all subscribers.
type message struct {
	subject string
	body    []byte
	causes  tally
}

// A subscriber's match function counts those of its filters that accept a body.
type subscriber struct {
	subjects []string
	match    func(body []byte) int64
}

// A load's messages are published round and round.
type load struct {
	subscribers []subscriber
	messages    []message
}

// checkedMatches is what a workload's expected.txt must hold.
func (l load) checkedMatches() (matches int64) {
	for _, message := range l.messages[:min(1000, len(l.messages))] {
		matches += message.causes.matches
	}
	return matches
}

func plainLoad(size, connections int) load {
	everyone := int64(connections)
	plain := load{messages: []message{{"bench", make([]byte, size), tally{everyone, everyone}}}}
	for range connections {
		plain.subscribers = append(plain.subscribers, subscriber{[]string{"bench"}, func([]byte) int64 { return 1 }})
	}
	return plain
}

var epoch = time.Now()

func stamp(body []byte) { binary.LittleEndian.PutUint64(body, uint64(time.Since(epoch))) }

// timedLoad has one subscriber, which notes how long ago each message was stamped.
func timedLoad(size int, delays *[]time.Duration) load {
	timed := plainLoad(size, 1)
	timed.subscribers[0].match = func(body []byte) int64 {
		*delays = append(*delays, time.Since(epoch)-time.Duration(binary.LittleEndian.Uint64(body)))
		return 1
	}
	return timed
}
