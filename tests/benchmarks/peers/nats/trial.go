package main

import (
	"log"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	burst    = 512
	window   = 100_000 // undelivered notifications; far more, and the server drops a subscriber as slow
	patience = 30 * time.Second
)

// An inbox fills a cache line, so that subscribers do not contend.
type inbox struct {
	notifications, matches atomic.Int64
	_                      [48]byte
}

type trial struct {
	messages     []message
	publisher    *nats.Conn
	inboxes      []inbox
	publications int
	owed         tally
}

func dial() *nats.Conn {
	connection, err := nats.Connect(*server, nats.NoReconnect())
	check(err)
	return connection
}

func connect(l load) *trial {
	t := &trial{messages: l.messages, publisher: dial(), inboxes: make([]inbox, len(l.subscribers))}
	for index, subscriber := range l.subscribers {
		connection, inbox := dial(), &t.inboxes[index]
		for _, subject := range subscriber.subjects {
			subscription, err := connection.Subscribe(subject, func(delivered *nats.Msg) {
				inbox.matches.Add(subscriber.match(delivered.Data))
				inbox.notifications.Add(1)
			})
			check(err)
			check(subscription.SetPendingLimits(-1, -1))
		}
		check(connection.Flush())
	}
	return t
}

func (t *trial) next() *message { return &t.messages[t.publications%len(t.messages)] }

func (t *trial) publish() {
	message := t.next()
	check(t.publisher.Publish(message.subject, message.body))
	t.publications++
	t.owed.notifications += message.causes.notifications
	t.owed.matches += message.causes.matches
}

func (t *trial) received() (sum tally) {
	for index := range t.inboxes {
		sum.notifications += t.inboxes[index].notifications.Load()
		sum.matches += t.inboxes[index].matches.Load()
	}
	return sum
}

func (t *trial) waitUntilBehindBy(notifications int64) {
	for start := time.Now(); t.owed.notifications-t.received().notifications > notifications; {
		if time.Since(start) > patience {
			log.Fatal("notifications were lost")
		}
		time.Sleep(250 * time.Microsecond)
	}
}

func (t *trial) runClosedLoop(seconds float64) {
	for start := time.Now(); time.Since(start).Seconds() < seconds; t.waitUntilBehindBy(window) {
		for range burst {
			t.publish()
		}
	}
}

func (t *trial) runOpenLoop(seconds, perSecond float64) {
	start := time.Now()
	for sent := 0.0; sent < seconds*perSecond; sent++ {
		time.Sleep(time.Duration(sent/perSecond*float64(time.Second)) - time.Since(start))
		stamp(t.next().body)
		t.publish()
	}
}

func (t *trial) settle() {
	t.waitUntilBehindBy(0)
	if received := t.received(); received != t.owed {
		log.Fatalf("expected %+v, received %+v", t.owed, received)
	}
}
