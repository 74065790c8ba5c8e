// The menus, and what is kept between dives.
const purse = { pearls: 3, tanks: [], news: "A golden pearl lies on the sea bed. Air tanks take you deeper." };
const TANK_PRICE = 2;
window.playtroupeState = () => ({ pearls: purse.pearls, tanks: purse.tanks.length });

function show(choices) {
  document.querySelector("#pearls").textContent = `Pearls: ${purse.pearls}`;
  document.querySelector("#tanks").textContent = `Tanks: ${purse.tanks.length}`;
  document.querySelector("#news").textContent = purse.news;
  document.querySelector("#choices").replaceChildren(
    ...Object.entries(choices).map(([label, choose]) => {
      const button = Object.assign(document.createElement("div"), { className: "choice", textContent: label });
      button.addEventListener("click", choose);
      return button;
    }),
  );
}

function harbour() {
  show({ Dive: goDiving, Shop: shop });
}

function goDiving() {
  purse.news = "Arrows swim, and Space throws the net. Come back up before your air runs out.";
  show({});
  dive(8 + 6 * purse.tanks.length, (pearls, news) => {
    Object.assign(purse, { pearls: purse.pearls + pearls, news });
    harbour();
  });
}

function shop() {
  show({ "Buy a tank": buy, "Sell a tank": sell, "Back to the harbour": harbour });
}

function buy() {
  const affordable = purse.pearls >= TANK_PRICE;
  purse.news = affordable ? "The tank hisses." : `A tank costs ${TANK_PRICE} pearls.`;
  if (affordable) {
    purse.pearls -= TANK_PRICE;
    purse.tanks.push({ worth: 1 });
  }
  shop();
}

function sell() {
  if (purse.tanks.length || purse.hasSold) {
    purse.pearls += purse.tanks.pop().worth;
    Object.assign(purse, { hasSold: true, news: "The dealer pays you one pearl." });
  } else {
    purse.news = "You have no tank to sell.";
  }
  shop();
}

harbour();
