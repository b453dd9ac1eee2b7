package repo

var ErrMissing, ErrDamaged, ErrTooLarge = errMissing, errDamaged, errTooLarge
