//! Where each unit goes. A folder is laid out in layers, dependencies on the left, and the folders fill the page in the
//! order of their names. One layout of everything would be a ribbon, hundreds of units high and a few wide.

use std::collections::HashMap;

use rust_sugiyama::configure::{Config, RankingType};

use super::{folders, split};
use crate::Units;

const UNIT_HEIGHT: f64 = 26.0;
/// Of the page's font, whose characters are all as wide.
const CHARACTER_WIDTH: f64 = 7.9;
const GAP: f64 = 12.0;
/// Between layers, for the arrows.
const LAYER_GAP: f64 = 32.0;
const TITLE_HEIGHT: f64 = 22.0;
/// The width of a screen over its height.
const ASPECT: f64 = 1.8;

#[derive(Clone, Copy, Default)]
pub(super) struct Rect {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

pub(super) struct Layout<'a> {
    pub(super) units: Vec<Rect>,
    pub(super) folders: Vec<(&'a str, Rect)>,
}

/// Units that move together, and the rectangle around them.
struct Block {
    frame: Rect,
    units: Vec<(usize, Rect)>,
}

pub(super) fn layout(units: &Units) -> Layout<'_> {
    let (folders, depths) = (folders(units), units.graph.depths());
    let boxed = |(name, members): (&&str, &Vec<usize>)| {
        let mut parts = layered(units, members, &depths);
        arrange(&mut parts, GAP);
        let mut block = Block::of(parts.into_iter().flat_map(|part| part.units).collect());
        let Rect { width, height, .. } = block.frame;
        let width = width.max(width_of(name)) + 2.0 * GAP;
        block.frame = Rect { x: -GAP, y: -GAP - TITLE_HEIGHT, width, height: height + 2.0 * GAP + TITLE_HEIGHT };
        block
    };
    let mut blocks: Vec<Block> = folders.iter().map(boxed).collect();
    arrange(&mut blocks, 2.0 * GAP);
    let mut places = vec![Rect::default(); units.names.len()];
    for &(unit, rect) in blocks.iter().flat_map(|block| &block.units) {
        places[unit] = rect;
    }
    Layout { units: places, folders: folders.into_keys().zip(blocks.iter().map(|block| block.frame)).collect() }
}

/// A block for each group of `members` that are linked. Cycles have no say in it.
fn layered(units: &Units, members: &[usize], depths: &[Option<usize>]) -> Vec<Block> {
    let places: HashMap<usize, u32> = members.iter().copied().zip(0..).collect();
    let width = |unit: usize| width_of(split(&units.names[unit]).1) + GAP;
    // The library's layers are rows, so its axes are swapped.
    let vertices = Vec::from_iter(members.iter().map(|&unit| (places[&unit], (UNIT_HEIGHT, width(unit) + LAYER_GAP))));
    let mut edges = Vec::new();
    for unit in members.iter().filter(|&&unit| depths[unit].is_some()) {
        edges.extend(
            units.graph.dependencies(*unit).iter().filter_map(|other| Some((*places.get(other)?, places[unit]))),
        );
    }
    let config = Config { vertex_spacing: GAP, ranking_type: RankingType::Up, transpose: false, ..Config::default() };
    let place = |(place, (y, x)): (usize, (f64, f64))| {
        let (unit, width) = (members[place], width(members[place]));
        (unit, Rect { x: x - width / 2.0, y, width, height: UNIT_HEIGHT })
    };
    let groups = rust_sugiyama::from_vertices_and_edges(&vertices, &edges, &config).into_iter();
    let mut blocks = Vec::from_iter(groups.map(|(group, ..)| Block::of(group.into_iter().map(place).collect())));
    blocks.sort_by_cached_key(|block| block.units.iter().map(|&(unit, _)| unit).min());
    blocks
}

/// Sets `blocks` from the origin in rows, like words on a page of a screen's shape.
fn arrange(blocks: &mut [Block], gap: f64) {
    let area: f64 = blocks.iter().map(|block| (block.frame.width + gap) * (block.frame.height + gap)).sum();
    let (limit, mut x, mut y, mut bottom) = ((area * ASPECT).sqrt(), 0.0, 0.0, 0.0_f64);
    for block in blocks {
        if x > 0.0 && x + block.frame.width / 2.0 > limit {
            (x, y) = (0.0, bottom + gap);
        }
        let (right, down) = (x - block.frame.x, y - block.frame.y);
        for rect in block.units.iter_mut().map(|(_, rect)| rect).chain([&mut block.frame]) {
            (rect.x, rect.y) = (rect.x + right, rect.y + down);
        }
        (x, bottom) = (x + block.frame.width + gap, bottom.max(y + block.frame.height));
    }
}

impl Block {
    fn of(units: Vec<(usize, Rect)>) -> Self {
        let least = |of: fn(&Rect) -> f64| units.iter().map(|(_, rect)| of(rect)).fold(f64::INFINITY, f64::min);
        let (x, y) = (least(|rect| rect.x), least(|rect| rect.y));
        let (right, bottom) = (-least(|rect| -rect.x - rect.width), -least(|rect| -rect.y - rect.height));
        Self { frame: Rect { x, y, width: right - x, height: bottom - y }, units }
    }
}

/// A character beyond the alphabets may take two cells.
fn width_of(text: &str) -> f64 {
    text.chars().map(|c| if c.len_utf8() > 2 { 2.0 } else { 1.0 }).sum::<f64>() * CHARACTER_WIDTH
}
