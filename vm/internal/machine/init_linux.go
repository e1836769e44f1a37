package machine

import "errors"

func run() error { return errors.New("not the first process of a machine") }
