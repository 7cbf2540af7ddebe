//! The work on a packet of flyers, at a neighbour search and in each step.

use crowdsim_simd::prefetch::{prefetch, prefetch_address};
use crowdsim_simd::*;

use super::AirAgents;
use super::flight::{Flight, FlightPair};
use super::flock::Flock;
use super::flocking::{Flocking, Record};
use super::settings::{PacketSettings, Settings};
use crate::behaviour::intent::Intents;
use crate::behaviour::perception::neighbours::AIR_NEIGHBOURS;
use crate::model::Model;

/// Packets that go through each stage of flight together.
const BATCH: usize = 8;

/// What decides the work that a packet needs in a step.
#[derive(Clone, Default)]
pub struct Status {
    settings: PacketSettings,
    /// Whether all eight intents last.
    lasts: bool,
    /// For how many steps separation is reused, and following.
    holds: [u8; 2],
    /// Whether all eight flew much as their neighbours did, when those were last read.
    is_calm: bool,
    /// How many ranks of neighbours to keep clear of, once that has been looked at.
    close: Option<u8>,
    /// A bit for each lane that was too near a neighbour when they were last read.
    too_near: u8,
    /// A bit for each of those, and for each lane that was shoved in the last step.
    pub at_risk: u8,
}

/// The three parts of every packet. Each lies in a list of its own, since they are needed at different rates.
#[derive(Default)]
pub struct Packets {
    pub statuses: Vec<Status>,
    flights: Vec<Flight>,
    flockings: Vec<Flocking>,
}

/// The packets that one thread works on.
pub struct Job<'a> {
    first: usize,
    statuses: &'a mut [Status],
    flights: &'a mut [Flight],
    flockings: &'a mut [Flocking],
}

pub struct Packet<'a> {
    index: usize,
    status: &'a mut Status,
    flight: &'a mut Flight,
    flocking: &'a mut Flocking,
}

impl Packets {
    pub fn resize(&mut self, count: usize) {
        self.statuses.resize(count, Status::default());
        self.flights.resize(count, Flight::default());
        self.flockings.resize(count, Flocking::default());
    }

    /// Each has [`CHUNK`] slots.
    pub fn jobs(&mut self) -> impl Iterator<Item = Job<'_>> {
        const SIZE: usize = CHUNK / LANES;
        let parts = self
            .statuses
            .chunks_mut(SIZE)
            .zip(self.flights.chunks_mut(SIZE))
            .zip(self.flockings.chunks_mut(SIZE));
        (0..).step_by(SIZE).zip(parts).map(|(first, ((statuses, flights), flockings))| Job {
            first,
            statuses,
            flights,
            flockings,
        })
    }
}

impl Job<'_> {
    #[inline(always)]
    pub fn packets(&mut self) -> impl Iterator<Item = Packet<'_>> {
        let parts = self.statuses.iter_mut().zip(&mut *self.flights).zip(&mut *self.flockings);
        (self.first..).zip(parts).map(|(index, ((status, flight), flocking))| Packet {
            index,
            status,
            flight,
            flocking,
        })
    }

    /// Flies the packets for a step, and leaves their velocities and angles in `motions`.
    #[inline(always)]
    pub fn fly<S: Simd>(
        self,
        simd: S,
        records: &[Record],
        settings: &[Settings],
        motions: &mut [Record],
        dt: f32,
    ) {
        let batches = self
            .flights
            .chunks_mut(BATCH)
            .zip(self.statuses.chunks_mut(BATCH))
            .zip(motions.chunks_mut(BATCH * LANES));
        for (first, ((flights, statuses), motions)) in (self.first..).step_by(BATCH).zip(batches) {
            fly(simd, &records[first * LANES..], (flights, statuses, settings), motions, dt);
        }
    }
}

impl Packet<'_> {
    /// Loads agents from their positions and risk distances, velocities and preferred speeds, and angles and groups.
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, [records, angles]: [&[Record]; 2], model: &Model, flocks: &[Flock]) {
        let Self { index, status, flight, flocking } = self;
        let [[x, y, z, risk_distance], [vx, vy, vz, cruise]] = own_pairs(simd, records, index);
        let [[pitch, yaw, roll, groups], _] = own_pairs(simd, angles, index);
        (flight.cruise, flocking.risk_distance) = (cruise.row(), risk_distance.row());
        flight.angles = [pitch.row(), yaw.row(), roll.row()];
        flight.orient(simd);
        let (row, mut left) = (groups.row(), u8::MAX);
        let settings = if groups.bits().equals(row[0].to_bits()).lanes() == u8::MAX {
            PacketSettings::OfGroup(row[0] as u16)
        } else {
            let lanes = row.map(|group| (&model.groups[group as usize], &flocks[group as usize]));
            PacketSettings::Mixed(Box::new(Settings::new(lanes, model.dt)))
        };
        *status = Status { settings, ..Status::default() };
        while left != 0 {
            let group = row[left.trailing_zeros() as usize];
            let members = groups.bits().equals(group.to_bits());
            flocking.join(&flocks[group as usize], members, V3 { x, y, z }, V3 { x: vx, y: vy, z: vz });
            left &= !members.lanes();
        }
    }

    /// Reads the intents and the neighbours, if what was read last no longer holds.
    #[inline(always)]
    pub fn flock<S: Simd>(self, simd: S, air: &AirAgents, intents: &Intents, step: u32, dt: f32) {
        let (Self { index, status, flight, flocking }, AirAgents { neighbours, records, .. }) = (self, air);
        let (settings, list) = (status.settings.get(&air.settings), &neighbours.lists[index]);
        if !status.lasts {
            for &id in neighbours.ids.get((index + 2) * LANES..(index + 3) * LANES).unwrap_or_default() {
                intents.packed.iter().for_each(|half| prefetch(half, id as usize));
            }
            let ids = neighbours.packet(index);
            status.holds = flocking.load_intents(simd, (intents, ids), (flight, settings), dt);
            status.lasts = ids.iter().fold(true, |all, &id| all & intents.lasting[id as usize]);
        }
        let is_due = |hold: u8| step & u32::from(hold - 1) == 0 || status.close.is_none();
        if !is_due(status.holds[0]) {
            return;
        }
        let follows = is_due(status.holds[1]) || !status.is_calm;
        flocking.prefetch_next(follows);
        // About half of the ranks are close.
        prefetch_address(
            std::ptr::from_ref(list).wrapping_add(1).cast::<[[u32; LANES]; AIR_NEIGHBOURS / 2]>(),
        );
        prefetch(std::slice::from_ref(flight), 2);
        let own = own_pairs(simd, records, index);
        let close = match status.close {
            Some(close) => close,
            None => flocking.pick_followed(own, (records, list), (flight, settings), air.is_one_team),
        };
        status.close = Some(close);
        if follows {
            status.is_calm = flocking.follow(own, records, (flight, settings));
        }
        status.too_near = flocking.keep_clear(own[0], (records, list, close), (flight, settings));
    }
}

/// Flies a batch of packets for a step. Each stage is a long chain of sums. In a loop of its own, the CPU works on
/// several packets at once.
#[inline(always)]
fn fly<S: Simd>(
    simd: S,
    records: &[Record],
    (flights, statuses, settings): (&mut [Flight], &mut [Status], &[Settings]),
    motions: &mut [Record],
    dt: f32,
) {
    let (wide, flights, statuses) = (Wide(simd), flights.as_chunks_mut().0, statuses.as_chunks_mut::<2>().0);
    let (mut free, mut turns) = ([V3::zero(wide); BATCH / 2], [splat(wide, 0.0); BATCH / 2]);
    let mut of_pair = [[&settings[0]; 2]; BATCH / 2];
    for (index, (flights, [low, high])) in (0..BATCH / 2).zip(flights.iter_mut().zip(statuses)) {
        let ([_, [x, y, z, _]], [_, [hx, hy, hz, _]]) =
            (own_pairs(simd, records, 2 * index), own_pairs(simd, records, 2 * index + 1));
        let velocity = V3 { x, y, z }.join(V3 { x: hx, y: hy, z: hz });
        of_pair[index] = [low.settings.get(settings), high.settings.get(settings)];
        let pair = FlightPair { simd: wide, flights, settings: of_pair[index] };
        let shoved = pair.shoved(velocity);
        (low.at_risk, high.at_risk) =
            (low.too_near | shoved.half(0).lanes(), high.too_near | shoved.half(1).lanes());
        free[index] = pair.steer(velocity, dt);
    }
    for (index, flights) in (0..BATCH / 2).zip(&mut *flights) {
        prefetch(std::slice::from_ref(flights), BATCH / 2);
        turns[index] = FlightPair { simd: wide, flights, settings: of_pair[index] }.turn(free[index]);
    }
    for (index, flight) in (0..BATCH).zip(flights.as_flattened_mut()) {
        prefetch(records.as_chunks::<LANES>().0, index + BATCH);
        prefetch(motions.as_chunks::<LANES>().0, index + BATCH);
        flight.orient(simd);
    }
    let motions = motions.as_chunks_mut().0.as_chunks_mut::<2>().0;
    for (index, (flights, motions)) in (0..BATCH / 2).zip(flights.iter_mut().zip(motions)) {
        let velocity =
            FlightPair { simd: wide, flights, settings: of_pair[index] }.fly(free[index], turns[index], dt);
        store_pairs([velocity.half(0), V3::load(simd, &flights[0].angles)], &mut motions[0]);
        store_pairs([velocity.half(1), V3::load(simd, &flights[1].angles)], &mut motions[1]);
    }
}
