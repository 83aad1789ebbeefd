/** Characters' names, in the scripts and styles that players use. */
const NAMES = `
Aldric Brisa Caradoc Dunya Eirlys Fenn Galatea Hollis Isolde Jory Kestrel Lumen Marigold Nyx Orrin Pim Quill Rook
Saffron Tamsin Ulric Vesper Wren Yarrow Zephyr 李四 王五 小龙女 风清扬 青衫客 一叶知秋 云中鹤 さくら ハヤテ 月影 こはる 雷丸
하늘별 바람돌이 달빛검 초코우유 Ярослава Медведь Снежок Вітер Zoë Søren Åsa Björn Józefina Łucja Çınar Gökçe Ömer Niamh
Siobhán François Amélie João Inês Iñigo Lucía Matías Thảo Minh_Anh Dũng ليلى صقر نجمة נועה Arjun Priya NongMee Sailom
Αθηνά Νίκος Kwame Amara Thandiwe Chidi Zuri Kailani Tāne Anahí mossback TinKettle lagwagon92 NoScopeNan PotionSeller
xX_Reaper_Xx SirTripsALot afk_brb Duckling HealzPlz old_boot Pickle🥒 MapleFox ironwren Turnip7 GrumpyOwl LateAgain
d’Artagnan O'Malley Biscuit NightSoil Thistle Copperpot BramblePie Ferryman Halfpint Juniper Lanternjaw Mudlark
`
  .trim()
  .split(/\s+/);

/** Distinct for each number. */
export function nameOf(number: number): string {
  // A stride that shares no factor with the list's length mixes the scripts and still visits each name once.
  let stride = 37;
  while (NAMES.length % stride === 0) stride += 4;
  const round = Math.floor(number / NAMES.length);
  return NAMES[(number * stride) % NAMES.length] + (round > 0 ? round + 1 : '');
}
