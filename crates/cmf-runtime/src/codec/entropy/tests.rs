use super::bits::{Reader, Writer, class, unzigzag, zigzag};
use super::context::Machine;
use super::plain::Item;
use super::{ans, bits_for, cost, repeats};
use crate::codec::Effort;
use crate::codec::testing::{EFFORT, Random, assert_refused, read_whole, written};

#[test]
fn signed_numbers_and_classes_are_as_specified() {
    let (signed, numbers) = ([0, -1, 1, -2, i32::MAX, i32::MIN], [0, 1, 2, 3, u32::MAX - 1, u32::MAX]);
    assert_eq!((signed.map(zigzag), numbers.map(unzigzag)), (numbers, signed));
    assert_eq!(numbers.map(class), [0, 1, 1, 2, 31, 32]);
}

#[test]
fn bits_fill_bytes_from_the_lowest() {
    let bytes = written(|bits| {
        bits.bits(0b101, 3);
        bits.number(4);
        bits.count(2);
    });
    assert_eq!(bytes, [0b0110_0101, 0b0000_0111]);
}

#[test]
fn fields_of_every_width_come_back() {
    let mut random = Random(1);
    let fields = Vec::from_iter((0..=32).map(|width| (u32::MAX.unbounded_shr(32 - width), width, random.below(7))));
    let bytes = written(|bits| {
        for &(value, width, order) in &fields {
            let mut field = Writer::default();
            field.bits(value, width);
            field.golomb(value, order);
            bits.append(&field);
        }
    });
    let found: Vec<_> = read_whole(&bytes, |bits| {
        fields.iter().map(|&(_, width, order)| Ok((bits.bits(width), bits.golomb(order)?))).collect()
    });
    assert_eq!(found, Vec::from_iter(fields.iter().map(|&(value, ..)| (value, value))));
}

#[test]
fn a_number_past_its_bound_is_refused() {
    let (number, count) = (written(|bits| bits.number(9)), written(|bits| bits.count(9)));
    assert_eq!((Reader::new(&number).number(9).unwrap(), Reader::new(&count).count(9).unwrap()), (9, 9));
    assert_refused(Reader::new(&number).number(8));
    assert_refused(Reader::new(&count).count(8));
    // One more than 32 bits hold.
    assert_refused(Reader::new(&[0, 0, 0, 0, 3, 0, 0, 0, 0]).golomb(0));
}

/// The bits that the bytes take with no repeats, once they have come back.
#[track_caller]
fn ans_bits(bytes: &[u8], lanes: usize, effort: Effort) -> usize {
    let coded = written(|bits| ans::write(bits, bytes, lanes, effort));
    let found = read_whole(&coded, |bits| {
        let mut found = vec![7; bytes.len()];
        ans::read(bits, &mut found, lanes).map(|()| found)
    });
    assert_eq!(found, bytes);
    8 * coded.len()
}

/// Each is half as likely as the one before.
fn skewed(random: &mut Random, len: usize) -> Vec<u8> {
    (0..len).map(|_| 7 * random.word().trailing_zeros() as u8).collect()
}

#[test]
fn bytes_come_back_at_every_length_around_the_cut_into_runs() {
    let mut random = Random(2);
    for (tuples, lanes) in (0..130).flat_map(|tuples| [(tuples, 1), (tuples, 3)]) {
        ans_bits(&skewed(&mut random, tuples * lanes), lanes, Effort(22));
    }
}

#[test]
fn bytes_take_about_their_entropy() {
    let mut random = Random(3);
    let bytes = skewed(&mut random, 4000);
    let ideal = bits_for(&cost::histogram(bytes.iter().copied()));
    assert!((7600.0..8400.0).contains(&ideal), "{ideal}");
    // The alphabet, the table and the states come on top.
    assert!((ans_bits(&bytes, 1, EFFORT) as f32) < 1.05 * ideal);
    assert_eq!(ans_bits(&[0; 4000], 1, EFFORT), 8);
    // Noise takes its 8 bits, and two more for each byte of the alphabet at most.
    assert!(ans_bits(&Vec::from_iter((0..1500).map(|_| random.word() as u8)), 1, EFFORT) < 8 * 1500 + 512);
}

#[test]
fn tables_that_break_the_rules_are_refused() {
    // An alphabet of 0 and 1, and one table.
    let stream = |log: u32, weight: u32| {
        written(|bits| {
            [1, 0, 0].into_iter().for_each(|number| bits.number(number));
            [(1, 1), (log - 4, 3), (0, 1), (0, 2)].into_iter().for_each(|(value, width)| bits.bits(value, width));
            [0, weight].into_iter().for_each(|weight| bits.golomb(weight, 0));
        })
    };
    let read = |stream: Vec<u8>| {
        let mut bytes = [7; 8];
        ans::read(&mut Reader::new(&stream), &mut bytes, 1).map(|()| bytes)
    };
    assert_eq!(read(stream(7, 1023)).unwrap(), [1; 8]);
    assert_refused(read(stream(8, 1023)));
    assert_refused(read(stream(7, 1024)));
    assert_refused(read(written(|bits| [1, 255, 0].into_iter().for_each(|number| bits.number(number)))));
}

/// A machine in which each symbol is a group.
fn machine(memory: u32, alphabet: usize, lanes: usize) -> crate::Result<Machine> {
    let bytes = written(|bits| {
        (usize::from(lanes == 1)..2).for_each(|_| _ = bits.flag(true));
        bits.bits(memory, 3);
        (1..alphabet).for_each(|_| _ = bits.flag(true));
    });
    let machine = Machine::read(&mut Reader::new(&bytes), alphabet, lanes)?;
    assert_eq!(written(|bits| machine.write(bits, lanes)), bytes);
    Ok(machine)
}

#[test]
fn contexts_move_as_specified() {
    let after = |machine: &Machine, table, alphabet| Vec::from_iter((0..alphabet).map(machine.next(table)));
    let history = machine(3, 3, 2).unwrap();
    assert_eq!(history.tables(), 18);
    assert_eq!([after(&history, 5, 3), after(&history, 9 + 7, 3)], [[15, 16, 17], [3, 4, 5]]);
    assert_eq!(after(&machine(0, 8, 1).unwrap(), 3, 8), [1, 2, 2, 3, 4, 4, 5, 5]);
    assert_eq!(after(&machine(1, 8, 1).unwrap(), 6, 8), [4, 4, 5, 5, 5, 5, 6, 7]);
    assert_eq!(machine(7, 2, 2).unwrap().tables(), 128);
    assert_refused(machine(7, 2, 3));
    assert_refused(machine(7, 256, 1));
}

#[test]
fn contexts_learn_from_lanes_and_from_the_symbol_before() {
    let mut random = Random(4);
    // One bit a symbol with the context, and at least two without.
    let by_lane = Vec::from_iter((0..3000).map(|at| (at % 3 * 2 + random.below(2)) as u8));
    assert!(ans_bits(&by_lane, 3, EFFORT) < 3400);
    let mut last = 0;
    let wandering = Vec::from_iter((0..3000).map(|_| {
        last = (last + random.below(2) as u8) % 4;
        last
    }));
    assert!(ans_bits(&wandering, 1, EFFORT) < 3400);
}

/// The bytes that the items take as a stream, once they have come back.
#[track_caller]
fn stream_bytes<T: Item + std::fmt::Debug>(items: &[T], lanes: usize) -> usize {
    let bytes = written(|bits| bits.stream(items, lanes, EFFORT));
    assert_eq!(read_whole(&bytes, |bits| bits.stream::<T>(items.len() / lanes, lanes)), items);
    bytes.len()
}

#[test]
fn numbers_of_every_class_come_back() {
    let mut random = Random(5);
    for widest in 0..=32 {
        let least = u32::MAX.unbounded_shr(32 - widest);
        let mut numbers = Vec::from_iter((0..31).map(|_| random.word() & least));
        numbers.extend([least.saturating_mul(2); 8]);
        stream_bytes(&numbers, 3);
    }
}

#[test]
fn a_repeated_run_is_found_and_costs_little() {
    let mut random = Random(6);
    let once = Vec::from_iter((0..150).map(|_| random.below(5000)));
    assert_eq!(repeats::find(&once, 3, EFFORT), [[0; 3]; 0]);
    assert_eq!(repeats::find(&once.repeat(9), 3, EFFORT), [[50, 400, 50]]);
    assert!(stream_bytes(&once.repeat(9), 3) < stream_bytes(&once, 3) + 12);
}

#[test]
fn repeats_may_overlap_themselves_but_not_leave_the_stream() {
    let read = |repeat: [u32; 3]| {
        let bytes = written(|bits| {
            bits.count(1);
            u32::write_plain(bits, &repeat, 3, EFFORT);
            u8::write_plain(bits, b"abcd", 1, EFFORT);
        });
        let mut items = [0u8; 11];
        repeats::read(&mut Reader::new(&bytes), &mut items, 1).map(|()| items)
    };
    assert_eq!(&read([3, 7, 2]).unwrap(), b"abcbcbcbcbd");
    for repeat in [[3, 7, 0], [3, 7, 4], [5, 7, 2], [3, 12, 2], [u32::MAX, 7, u32::MAX]] {
        assert_refused(read(repeat));
    }
}
