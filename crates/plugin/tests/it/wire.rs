use terrane_plugin::wire::{Message, Writer};

#[test]
fn writes_and_reads_the_standard_encoding() {
    let bytes = Writer::new().integer(1, 150).bytes(2, "hi").bytes(16, Writer::new().integer(1, u64::MAX)).finish();
    assert_eq!(bytes[..10], [0x08, 0x96, 0x01, 0x12, 2, b'h', b'i', 0x82, 0x01, 11]);
    let message = Message::parse(&bytes).unwrap();
    assert_eq!((message.integer(1), message.text(2), message.text(3)), (150, Ok("hi"), Ok("")));
    assert_eq!(message.message(16).unwrap().integer(1), u64::MAX);
}

#[test]
fn copies_fields_of_every_kind_as_they_were() {
    let bytes = [0x08, 0x80, 0x00, 0x11, 1, 2, 3, 4, 5, 6, 7, 8, 0x1d, 1, 2, 3, 4, 0x22, 1, 0xff];
    assert_eq!(Message::parse(&bytes).unwrap().fields().iter().fold(Writer::new(), Writer::copy).finish(), bytes);
}

#[test]
fn refuses_malformed_messages() {
    for bytes in [&[0x08][..], &[0x12, 5, 1], &[0x11, 1], &[0x0b], &[0xff; 11], &[0x12, 0xff, 0xff, 0xff, 0xff, 0x7f]] {
        assert!(Message::parse(bytes).is_err(), "{bytes:?}");
    }
}
