package crypt

var ErrDamaged = errDamaged
