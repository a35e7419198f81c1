package worker

import (
	"bufio"
	"encoding/gob"
	"io"
	"sync"
	"time"
)

const parentCheckEvery = 250 * time.Millisecond

// orders is what the parent sends. The goroutine that works reads it, as a change of thread costs more than a small order.
type orders struct {
	mutex   sync.Mutex
	in      *bufio.Reader
	decoder *gob.Decoder
}

func newOrders(in io.Reader) *orders {
	buffered := bufio.NewReaderSize(in, 64<<10)
	return &orders{in: buffered, decoder: gob.NewDecoder(buffered)}
}

func (o *orders) next() (next order, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	err = o.decoder.Decode(&next)
	return next, err
}

// awaitEnd lets even an endless render end with its parent.
func (o *orders) awaitEnd() (err error) {
	for err == nil {
		time.Sleep(parentCheckEvery)
		o.mutex.Lock()
		_, err = o.in.Peek(1)
		o.mutex.Unlock()
	}
	return err
}
