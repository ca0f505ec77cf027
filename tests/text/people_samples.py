"""Made-up lines of tickets and clinic notes. What must not leave stands between ⟦ and ⟧.

The rules were written against these, so they guard against regressions and measure nothing.
"""

LINES = {
    "en": """
⟦Priya⟧ called twice about the broken hinge.
⟦Okonkwo⟧ wants a refund for the lamp.
⟦Bill⟧ called again this morning.
Please ask ⟦Will⟧ to ring back.
hi its ⟦tom⟧ ⟦brightwell⟧ again, still no parcel
my name is ⟦hope⟧ ⟦adeyemi⟧ and i cant log in
spoke to mrs ⟦featherstone⟧ about the leak
PLEASE TELL ⟦MARGARET⟧ ⟦HOLLOWAY⟧ THAT IT IS FIXED
Send it to ⟦14 Alder Close⟧, ⟦Leeds⟧ ⟦LS6 2QT⟧.
ive moved to ⟦8 mill lane⟧ in may
The van's plate is ⟦KX19 TRF⟧.
Order #⟦48213⟧ has not arrived.
The booking reference is ⟦QXZRTP⟧.
Refund to sort code ⟦20-45-77⟧, account ⟦31926819⟧.
Pt ⟦J. R.⟧ seen on ⟦03/11/2023⟧, bed ⟦12⟧.
Admitted on ⟦4 March 2021⟧ under Dr ⟦van der Berg⟧.
It is ⟦jane⟧ dot ⟦doe⟧ at ⟦postbox⟧ dot net.
Ring ⟦oh seven seven double oh nine one two⟧ after six.
My handle is ⟦@night_owl⟧ and my login is ⟦kvarga⟧.
The card ending in ⟦4417⟧ was declined.
Mr ⟦O'Neill⟧-⟦Baker⟧ is allergic to penicillin.
She lives in ⟦ashby de la zouch⟧ with her son.
Thanks, ⟦Anna⟧ ⟦K⟧.
Customer: no!! its ⟦41 cobden rise⟧
⟦Rose⟧ is feeling better and goes by ⟦Kit⟧.
Patient: ⟦NGUYEN⟧, ⟦THAO⟧
The Harlow armchair is 100 x 98 cm, and Finance pays on Fridays.
Ozempic 0.5 mg weekly, and a history of Crohn's disease.
Request from ⟦Anh⟧ so she can leave early.
The tenant is ⟦Sung-min⟧ ⟦Baek⟧.
Forklift training is on Boxing Day or April 15.
thx - ⟦rajeev⟧
my bday is the ⟦ninth of june⟧
Badge ⟦77⟧ was not returned.
spoke to ⟦mark⟧ yesterday and he said it would be sorted
⟦Dawn⟧ left a voicemail.
⟦Young⟧, ⟦Daniel⟧: sick note received.
I spoke to the ⟦Kowalski⟧ brothers.
Signed by ⟦JT⟧, cc ⟦AMY⟧.
its under my partners name, ⟦wei⟧ ⟦lun⟧ ⟦chong⟧
Go to Settings > Network, and pay 249.99 with Klarna.
Referred to Dermatology, and Tylenol as needed.
Overtime is paid at 1.5x, so 150 licences cost 1,250.00 in all.
all sorted, thanks! ⟦ste⟧
H1N1 is a virus.
Delete Invoice
my pasword wont work
i think ⟦mick⟧ took the keys, is ⟦june⟧ back yet
⟦Cook⟧ was sent home.
It came in 2 boxes by the way.
Why has my bill gone up?
Thank you for getting back to me so quickly.
The app crashes whenever I open the Settings page on my iPhone.
Take 500 mg twice a day for 7 days.
We are open from 9:00 to 17:30, Monday to Friday.
I was charged $49.99 twice.
BP 128/82, afebrile, no rash.
Will you send a replacement?
Please attach the receipt as a PDF.
i still cant reset my password
Reinstalling the driver did not help.
The patient denies chest pain.
Delivery takes 3-5 working days.
I get error 404 on the checkout page.
My name is spelled wrongly on the invoice.
""",
    "de": """
Frau ⟦Brinkhoff⟧ klagt über Schwindel.
Bitte ⟦Jonas⟧ ⟦Weidenfeller⟧ zurückrufen.
Ich habe gestern mit ⟦Yilmaz⟧ gesprochen.
Die Lieferung geht an die ⟦Lindenstraße 12⟧, ⟦50674⟧ ⟦Köln⟧.
Mein Kennzeichen ist ⟦K-LM 4821⟧.
Der Kollege ⟦Bauer⟧ ist krankgemeldet.
Der Wagen hatte ⟦HSK-JM 77⟧, sagt der alte ⟦Pohlmann⟧.
Die ⟦Schneider⟧ ist schwanger.
Ich wohne ⟦Am Alten Markt 3⟧.
Die Rechnung ist leider noch nicht angekommen.
Der Patient hat seit gestern Fieber und Husten.
Vielen Dank für Ihre schnelle Antwort.
""",
    "es": """
⟦García⟧ llamó por la factura.
hola soy ⟦lucía⟧ ⟦ferrández⟧ y no me llega el pedido
Vivo en la ⟦calle del Olmo 23⟧, ⟦3º B⟧.
La paciente ⟦María de los Ángeles Roig⟧ acude por tos.
Mi pedido ⟦77120⟧ no ha llegado.
Gracias por su paciencia.
El paciente tiene dolor de cabeza desde el lunes.
""",
    "fr": """
Mme ⟦Lefèvre⟧ se plaint de vertiges.
J'habite au ⟦5 rue des Lilas⟧ à ⟦Nantes⟧.
c'est ⟦julien⟧ ⟦moreau⟧, mon colis est perdu
Quelqu'un a signé « ⟦P. Renaudin⟧ ».
Ma commande n° ⟦55102⟧ est en retard.
Envoyez-le au ⟦92⟧, ⟦chemin⟧ du ⟦Lac⟧.
Comment puis-je changer mon mot de passe ?
Merci de votre réponse rapide.
""",
    "ru": """
⟦Смирнова⟧ ⟦Ольга⟧ ⟦Петровна⟧ жалуется на кашель.
Доставка: ⟦ул. Ленина, д. 5⟧, ⟦кв. 12⟧.
передайте ⟦ивану⟧ ⟦сидорову⟧, что заказ готов
Номер машины ⟦А123ВС77⟧.
Заказ №⟦88121⟧ не пришёл.
⟦Кравчук⟧ опять не пришёл.
⟦Петрович⟧ опять опоздал.
⟦Рыжий⟧ разбил фару.
Спасибо за быстрый ответ.
Пациент жалуется на головную боль.
""",
    "tr": """
⟦Ayşe⟧ Hanım siparişini iptal etti.
Adresim ⟦Çiçek Sokak⟧ No: ⟦4⟧, ⟦Kadıköy⟧.
Sipariş numaram ⟦448120⟧.
Ürün hâlâ gelmedi.
""",
    "ar": """
اسمي ⟦ليلى⟧ ⟦الحربي⟧ ولم يصل طلبي.
المريض ⟦خالد⟧ ⟦بن⟧ ⟦سعيد⟧ يعاني من صداع.
أسكن في ⟦شارع النخيل⟧ قرب المسجد.
رقم الطلب ⟦٤٨٢١٣⟧.
تم تحويل الملف إلى ⟦القحطاني⟧
اتصلت ⟦بفاطمة⟧ أمس.
سيستلم الشيك أخي ⟦جواد⟧.
هي من مواليد ⟦5⟧ ⟦أيار⟧ ⟦1968⟧.
شكرا على الرد السريع.
لا أستطيع تسجيل الدخول إلى حسابي.
""",
    "hi": """
मेरा नाम ⟦अंजलि⟧ ⟦देशपांडे⟧ है।
⟦राहुल⟧ ⟦वर्मा⟧ को बुखार है।
ऑर्डर नंबर ⟦४८२१३⟧ नहीं आया।
पता ⟦गांधी⟧ रोड, ⟦शास्त्री⟧ नगर है।
सर मैं ⟦pankaj⟧ बोल रहा हूँ
चेक मकान नंबर ⟦47⟧, गली नंबर ⟦3⟧, ⟦मेरठ⟧ भेजें।
मेरा ऑर्डर अभी तक नहीं आया है।
""",
    "zh": """
我叫⟦王小梅⟧，订单还没到。
患者⟦张建国⟧今天复诊。
请联系⟦林⟧女士。
⟦周雨桐⟧昨天打过电话。
地址是⟦杭州市西湖区文三路88号⟧。
车牌号是⟦浙A⟧⟦12B45⟧。
我女儿⟦朵朵⟧吐了两次。
我姓⟦闫⟧。
⟦覃海燕⟧申请退款。
麻烦找一下⟦婷婷⟧。
告诉⟦志强⟧他的报销批了
⟦管彤⟧的快递丢了
我的快递还没有到，请帮忙查一下。
患者有高血压，下周复诊。
""",
    "ja": """
⟦長谷部⟧様の注文が届いていません。
⟦小野寺⟧と申します。
担当の⟦佐藤⟧が対応します。
住所は⟦東京都港区芝浦3丁目4-1⟧です。
メールは⟦ｈａｎａｋｏ＠ｅｘａｍｐｌｅ．ｏｒｇ⟧です。
⟦タナカケンジ⟧の予約を確認してください。
⟦葛西⟧に変わりました。
よろしくお願いいたします。⟦藤巻 俊⟧
⟦森⟧が本日欠勤しています。
⟦さくら⟧の熱が下がりません。
さっき電話した⟦まつもと⟧です。
⟦メゾン青葉⟧⟦302⟧号室です。
⟦蓮⟧が熱を出しました
⟦はるき⟧の薬を忘れました
⟦ケン⟧に伝えてください
お客様の注文は本日発送されました。
患者さんは頭痛を訴えています。
""",
    "ko": """
⟦김민준⟧ 고객님의 주문이 취소되었습니다.
제 이름은 ⟦오세린⟧입니다.
주소는 ⟦서울시 마포구 월드컵로 12⟧입니다.
⟦민수⟧한테 전해 주세요.
어제 전화드린 ⟦정다혜⟧인데요
⟦응우옌 티 란⟧ 님은 통역이 필요합니다.
담당자 ⟦한가람⟧에게 전달했습니다.
⟦선우은숙⟧ 환자 퇴원했습니다
⟦정민⟧이랑 통화했어요
⟦사라⟧ ⟦존슨⟧ 계약 만료
주문을 취소하고 싶습니다.
배송이 아직 안 왔어요.
환불은 언제 되나요?
""",
}
